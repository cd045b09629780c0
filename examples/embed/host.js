document.querySelector("refscope-search").addEventListener("refscope-select", (event) => {
  // Without this, the hit would open on the refscope server in a new tab.
  event.preventDefault();
  const { path, line, text, url } = event.detail;
  const link = Object.assign(document.createElement("a"), { href: url, textContent: `${path}:${line}` });
  const code = Object.assign(document.createElement("code"), { textContent: text.trim() });
  const item = document.createElement("li");
  item.append(link, " ", code);
  document.getElementById("attached").append(item);
});
