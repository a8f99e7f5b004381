// Each part of the page loads only on demand, which is what a plain crawler misses.
export {}; // a module, so that tsc keeps these names apart from the page scripts'

/** @param {string} selector */
const find = (selector) => /** @type {HTMLElement} */ (document.querySelector(selector));

/** @param {string} name */
const load = async (name) => (await fetch(`api/${name}.json`)).json();

function carousel() {
  const times = ["dawn", "noon", "night"];
  let shown = 0;
  find(".next").addEventListener("click", () => {
    shown = (shown + 1) % times.length;
    find(".carousel img").setAttribute("src", `art/${times[shown]}.svg`);
    find(".carousel figcaption").textContent = `The forest at ${times[shown]}`;
  });
}

function tabs() {
  const all = [...document.querySelectorAll("[role=tab]")];
  /** @param {Element} chosen */
  async function choose(chosen) {
    for (const tab of all) tab.ariaSelected = String(tab === chosen);
    find("#stage").textContent = (await load(String(chosen.getAttribute("data-stage")))).text;
  }
  for (const tab of all) tab.addEventListener("click", () => choose(tab));
  choose(all[0]);
}

function cabinet() {
  const lazy = new IntersectionObserver((entries) => {
    for (const { target, isIntersecting } of entries) {
      if (!isIntersecting) continue;
      target.setAttribute("src", `art/${target.id}.svg`);
      lazy.unobserve(target);
    }
  });
  let next = "drawer-1";
  async function openDrawer() {
    const drawer = await load(next);
    for (const { id, caption } of drawer.specimens) {
      const figure = find(".specimens").appendChild(document.createElement("figure"));
      lazy.observe(figure.appendChild(Object.assign(new Image(), { id, alt: "" })));
      figure.appendChild(document.createElement("figcaption")).textContent = caption;
    }
    next = drawer.next;
    find(".more").hidden = !next;
  }
  find(".more").addEventListener("click", openDrawer);
  openDrawer();
}

carousel();
tabs();
cabinet();
