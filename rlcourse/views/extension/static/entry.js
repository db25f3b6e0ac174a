// JupyterLab asks an extension for two functions. These load plain modules, so nothing is built.
{
  const beside = (name, here = document.currentScript.src) => new URL(name, here).href;
  const [deck, stills, styles] = ["deck.js", "stills.js", "deck.css"].map((name) => beside(name));
  (window._JUPYTERLAB ??= {}).rlcourse = {
    init() {},
    async get() {
      document.head.append(Object.assign(document.createElement("link"), { rel: "stylesheet", href: styles }));
      const parts = await Promise.all([import(deck), import(stills)]);
      const activate = (app) => parts.forEach((part) => part.default(app));
      return () => ({ __esModule: true, default: { id: "rlcourse:plugin", autoStart: true, activate } });
    },
  };
}
