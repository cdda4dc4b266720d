format: jb-book
root: book/index
parts:
  - caption: Evaluating a classifier
    numbered: 1
    chapters:
      - file: book/roc-space
      - file: book/auc
      - file: book/precision-recall
      - file: book/uncertainty
      - file: book/curve-uncertainty
      - file: book/calibration
      - file: book/classes-and-groups
      - file: book/pitfalls
  - caption: Learning from imbalanced data
    numbered: 1
    chapters:
      - file: book/imbalanced-learning
      - file: book/evolution-strategy
      - file: book/split-error
  - caption: Replication
    numbered: 1
    chapters:
      - file: book/irvine
      - file: book/gaussians
      - file: book/imbalanced
      - file: book/atherosclerosis
      - file: book/verdicts-roger
      - file: book/verdicts-network
  - caption: Beyond the papers
    numbered: 1
    chapters:
      - file: book/benchmark
      - file: book/margin
      - file: book/beyond-linear
      - file: book/where-roc-wins
      - file: book/reweighting
      - file: book/scorecard
      - file: book/advice
  - caption: Practice
    numbered: 1
    chapters:
      - file: book/own-data
  - caption: Reference
    chapters:
      - file: book/teaching
      - file: book/glossary
      - file: book/notation
      - file: book/protocol
      - file: book/speed
      - file: book/data
      - file: book/command-line
      - file: book/api
      - file: book/writing
      - file: book/references
      - file: book/LICENSE
