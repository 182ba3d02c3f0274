// Shows a sketch, and tells the server which of its points was clicked.
export default function ({ data, parentElement, setTriggerValue }) {
  const sketch = parentElement.querySelector(".sketch");
  if (sketch.drawn !== data.svg) sketch.innerHTML = sketch.drawn = data.svg;
  sketch.onclick = ({ target }) => {
    if (target.dataset.pick) setTriggerValue("picked", { point: Number(target.dataset.pick) });
  };
}
