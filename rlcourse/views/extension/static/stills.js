// A lab's output holds a picture as well as the widget. Show it until the widget is there, which in
// a reopened notebook is never: ipywidgets would say only "model not found".

function addStill(area, index) {
  const data = area.model.get(index)?.data ?? {};
  const node = area.widgets[index]?.node.querySelector(".jp-OutputArea-output");
  if (!node || !data["image/png"] || !`${data["text/plain"]}`.startsWith("A live lab")) return;
  if (node.nextElementSibling || node.matches(".jp-RenderedImage")) return;
  const [src, alt] = [`data:image/png;base64,${data["image/png"]}`, "A picture of the lab"];
  const caption = "This lab is asleep. To wake it, run the cells above it and then its own.";
  const still = Object.assign(document.createElement("figure"), { className: "rl-still" });
  still.append(Object.assign(new Image(), { src, alt }));
  still.appendChild(document.createElement("figcaption")).textContent = caption;
  node.after(still);
}

export default function activate(app) {
  app.docRegistry.addWidgetExtension("Notebook", {
    createNew({ content: notebook }) {
      const watcher = new MutationObserver((changes) => {
        const isOutput = (node) => node.matches?.(".jp-OutputArea-child, :has(.jp-OutputArea-child)");
        if (!changes.some(({ addedNodes }) => [...addedNodes].some(isOutput))) return;
        for (const { outputArea: area } of notebook.widgets) area?.widgets.forEach((_, i) => addStill(area, i));
      });
      watcher.observe(notebook.node, { childList: true, subtree: true });
      return { isDisposed: false, dispose: () => watcher.disconnect() };
    },
  });
}
