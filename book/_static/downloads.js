// Make a link to one of the site's notebooks, archives or sources save its file.
//
// A page opened from disk may neither read nor download another file, but it may load a script.
// So book/_tools/downloads.py writes a script for each file, which passes it to saveDownload.

function saveDownload(name, base64) {
  const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
  const href = URL.createObjectURL(new Blob([bytes], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
}

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href]");
  const root = new URL(document.documentElement.dataset.content_root, location).href;
  if (!link?.href.startsWith(root) || !/\.(csv|ipynb|md|zip)$/.test(link.href)) return;
  link.download = "";
  if (location.protocol !== "file:") return;
  event.preventDefault();
  const script = document.createElement("script");
  script.src = `${root}_embedded/${link.href.slice(root.length).replaceAll("/", "--")}.js`;
  script.onerror = () => location.assign(link.href);
  document.head.append(script);
});
