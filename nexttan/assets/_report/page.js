const filter = document.getElementById("filter");

function applyFilter() {
  const words = filter.querySelector("[type=search]").value.toLowerCase().split(/\s+/);
  const statuses = [...filter.querySelectorAll(":checked")].map((box) => box.value);
  for (const entry of document.querySelectorAll(".entry")) {
    const text = entry.textContent.toLowerCase();
    entry.hidden = !(statuses.includes(entry.dataset.status) && words.every((w) => text.includes(w)));
  }
  document.getElementById("none").hidden = !!document.querySelector(".entry:not([hidden])");
}

filter?.addEventListener("input", applyFilter);
filter?.addEventListener("submit", (event) => event.preventDefault());

for (const slider of document.querySelectorAll(".comparison input")) {
  slider.addEventListener("input", () => slider.parentNode.style.setProperty("--split", `${slider.value}%`));
}
