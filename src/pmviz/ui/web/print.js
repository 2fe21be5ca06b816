// Opens the browser's print dialog on a whole HTML document.
export default function ({ data }) {
  if (document.getElementById("pmviz-print")?.name === data.request) return;
  document.getElementById("pmviz-print")?.remove();
  const frame = Object.assign(document.createElement("iframe"), {
    id: "pmviz-print",
    name: data.request,
    srcdoc: data.page,
    tabIndex: -1,
    style: "position: fixed; width: 0; height: 0; border: 0",
    onload: () => frame.contentWindow.print(),
  });
  document.body.append(frame);
}
