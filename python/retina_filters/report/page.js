// Enlarges a gallery's picture, and switches between its views.
const viewer = document.querySelector("#viewer");
const enlarged = viewer.querySelector("img");
const switches = viewer.querySelector("#views");
let chosenView = null; // kept from one photograph to the next

function show(view) {
  enlarged.src = view.src;
  enlarged.alt = view.alt;
  for (const button of switches.children) {
    button.setAttribute("aria-pressed", button.textContent === view.dataset.view);
  }
  viewer.querySelector("#legend").hidden = view.dataset.view !== "Anatomy";
}

function switchTo(view) {
  const button = document.createElement("button");
  button.textContent = view.dataset.view;
  button.addEventListener("click", () => {
    chosenView = view.dataset.view;
    show(view);
  });
  return button;
}

for (const thumbnail of document.querySelectorAll(".gallery button")) {
  thumbnail.addEventListener("click", () => {
    const views = [...thumbnail.querySelectorAll("img")];
    const caption = thumbnail.nextElementSibling;
    switches.replaceChildren(...views.map(switchTo));
    viewer.querySelector("#caption").textContent = caption.innerText.replaceAll("\n", " · ");
    show(views.find((view) => view.dataset.view === chosenView) ?? views.at(-1));
    viewer.showModal();
  });
}

viewer.addEventListener("keydown", (event) => {
  const button = switches.children[Number(event.key) - 1];
  button?.focus();
  button?.click();
});
viewer.querySelector("#close").addEventListener("click", () => viewer.close());
