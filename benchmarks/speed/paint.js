// Notes when the user last acted, and when the frame that held the screen's last change was done.
(() => {
  const clock = (window.clock = { acted: 0, changed: 0, painted: 0, waiting: false });
  for (const type of ["keydown", "pointerdown", "popstate"]) {
    addEventListener(type, (event) => (clock.acted = event.timeStamp), true);
  }

  const frameDone = new MessageChannel(); // a message sent from a frame arrives after its paint
  frameDone.port1.onmessage = () => (clock.painted = performance.now());
  const noteChange = () => {
    clock.changed = performance.now();
    if (clock.waiting) return;
    clock.waiting = true;
    requestAnimationFrame(() => {
      clock.waiting = false;
      frameDone.port2.postMessage(null);
    });
  };

  // A data grid paints on a canvas, and later fills it with a hidden table for screen readers.
  const fillText = CanvasRenderingContext2D.prototype.fillText;
  CanvasRenderingContext2D.prototype.fillText = function (...words) {
    noteChange();
    fillText.apply(this, words);
  };
  const isShown = ({ target }) => {
    const element = target instanceof Element ? target : target.parentElement;
    return element?.closest("[data-testid=stMain], [data-testid=stEvent]") && !element.closest("canvas");
  };
  new MutationObserver((changes) => changes.some(isShown) && noteChange()).observe(document, {
    subtree: true,
    childList: true,
    characterData: true,
    attributeFilter: ["d", "points", "src"],
  });
})();
