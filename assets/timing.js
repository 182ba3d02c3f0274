// Two changes to when the page does its work. Neither changes what it does.

// Streamlit reports a change on a timer, and after any input the browser holds timers for a frame.
const { setTimeout } = window;
window.setTimeout = (act, delay, ...more) =>
  delay === 0 && String(act).includes("sendUpdateWidgetsMessage")
    ? queueMicrotask(act)
    : setTimeout(act, delay, ...more);

// React starts to render at a rerun's first message. A moment later it has them all, in one frame.
const { postMessage } = MessagePort.prototype;
MessagePort.prototype.postMessage = function (...message) {
  const post = () => postMessage.apply(this, message);
  if (window.event?.target instanceof WebSocket) setTimeout(post, 1);
  else post();
};
