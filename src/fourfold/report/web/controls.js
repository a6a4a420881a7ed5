// No formula lives here: each slider shows text that was computed beforehand.
for (const explorer of document.querySelectorAll("[data-explorer]")) {
  const { labels, slots, frames } = JSON.parse(explorer.querySelector("script").textContent);
  const slider = explorer.querySelector("input");
  const lines = explorer.querySelectorAll(".frame span");
  const show = () => {
    explorer.querySelector("output").textContent = labels[slider.value];
    slider.setAttribute("aria-valuetext", labels[slider.value]);
    slots.forEach((slot, at) => { lines[slot].textContent = frames[slider.value][at]; });
  };
  slider.addEventListener("input", show);
  slider.hidden = false;
  show();
}
