// Progressive enhancement: the report is complete without this script.
// CLASSES, declared above, holds the name, URL and input label of each class.

const MAX_SEARCH_RESULTS = 10;
const MIN_SORTABLE_ROW_COUNT = 3;
const COPIED_MESSAGE_MILLISECONDS = 1500;
// An element counts as reached once its top is within this many pixels of the viewport's top.
const SCROLL_THRESHOLD_PIXELS = 120;
const STATE_HASH_PREFIX = "#at=";
const NAVIGATION_KEYS = ["Tab", "Shift", "Enter"];

const queryAll = (selector, root = document) => [...root.querySelectorAll(selector)];
const createElement = (tag, properties) => Object.assign(document.createElement(tag), properties);

const wideLayoutQuery = matchMedia("(min-width: 68rem)");
const collapsibles = queryAll("main details");
const sortableTables = queryAll("table.numbers:not([data-fixed])")
  .filter((table) => table.tBodies[0].rows.length >= MIN_SORTABLE_ROW_COUNT);
const sliders = queryAll(".slider");

// Page state

// Every language has the same elements in the same order, so the indices are valid in all of them.
function captureState() {
  return {
    openIndices: collapsibles.flatMap((collapsible, index) => (collapsible.open ? [index] : [])),
    sorts: sortableTables.map((table) => {
      const sortedCell = table.querySelector("[aria-sort]");
      return sortedCell && [sortedCell.cellIndex, sortedCell.ariaSort];
    }),
    sliderSteps: sliders.map((slider) => slider.querySelector("input").value),
  };
}

// The history entry outlives a reload and the Back button. Safari limits the rate of `replaceState`.
function saveState() {
  const state = captureState();
  if (JSON.stringify(state) !== JSON.stringify(history.state)) history.replaceState(state, "");
}

// Returns the state that a language link passed in the URL, or else that of the history entry.
function loadState() {
  if (!location.hash.startsWith(STATE_HASH_PREFIX)) return history.state ?? {};
  const encodedState = location.hash.slice(STATE_HASH_PREFIX.length);
  history.replaceState(null, "", location.pathname + location.search);
  try {
    return JSON.parse(decodeURIComponent(encodedState)) ?? {};
  } catch {
    return {};
  }
}

// Arrow keys

// Moves the focus from the target of `event` by the offset of its key in `offsetsByKey`, within `items`.
function moveFocus(event, items, offsetsByKey) {
  const offset = offsetsByKey[event.key];
  if (!offset || event.isComposing || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  items[items.indexOf(event.target) + offset]?.focus();
}

// Sorting tables

// Each click on a header moves to the next order. `null` is the original order.
function getNextSortOrder(order) {
  if (order === "ascending") return "descending";
  if (order === "descending") return null;
  return "ascending";
}

function enableSorting(table, savedSort) {
  const body = table.tBodies[0];
  const originalRows = [...body.rows];
  const headerCells = [...table.tHead.rows[0].cells];
  const collator = new Intl.Collator(document.documentElement.lang, { numeric: true });

  // Cells without a numeric value come last in both directions.
  function compareCells(a, b, direction) {
    if (a.dataset.value && b.dataset.value) return direction * (a.dataset.value - b.dataset.value);
    if (a.dataset.value) return -1;
    if (b.dataset.value) return 1;
    return direction * collator.compare(a.textContent, b.textContent);
  }

  function sortRows(columnIndex, order) {
    headerCells.forEach((cell, index) => (cell.ariaSort = index === columnIndex ? order : null));
    const rows = [...originalRows];
    if (order) {
      const direction = order === "ascending" ? 1 : -1;
      rows.sort((a, b) => compareCells(a.cells[columnIndex], b.cells[columnIndex], direction));
    }
    body.append(...rows);
  }

  headerCells.forEach((cell, columnIndex) => {
    const button = createElement("button", { type: "button" });
    button.append(...cell.childNodes);
    cell.append(button);
    button.onclick = () => {
      const order = getNextSortOrder(cell.ariaSort);
      sortRows(columnIndex, order);
      saveState();
    };
  });
  if (savedSort && headerCells[savedSort[0]]) sortRows(...savedSort);
}

// The threshold slider

// Every step is rendered at build time. The slider only selects the one that is displayed.
function enableSlider(slider, savedStep) {
  const input = slider.querySelector("input");
  const output = slider.querySelector("output");
  const stepContainer = slider.querySelector(".step");
  const stepTemplates = queryAll("template", slider);
  const markers = queryAll("[id*='.step-']", slider.closest(".model, main"));
  const tableRows = queryAll(".numbers tbody tr", slider.closest("section"));

  function showSelectedStep() {
    const template = stepTemplates[input.value];
    output.value = input.ariaValueText = template.dataset.value;
    stepContainer.replaceChildren(template.content.cloneNode(true));
    markers.forEach((marker) => marker.classList.toggle("chosen", marker.id.endsWith(`.step-${input.value}`)));
    tableRows.forEach((row) => row.classList.toggle("chosen", row.cells[0].textContent === output.value));
  }

  input.hidden = false;
  input.value = savedStep ?? input.defaultValue;
  input.oninput = showSelectedStep;
  input.onchange = saveState;
  showSelectedStep();
}

// Searching for a class

const normaliseText = (text) => text.normalize("NFKC").toLowerCase().replace(/[\s_-]+/g, " ").trim();

// Returns the entries of CLASSES that contain `query`: exact matches first, then those of this page's model.
function searchClasses(query) {
  if (!query) return [];
  const modelPrefix = location.pathname.split("/").pop().match(/^model-\d+-/)?.[0] ?? "";
  function computeRank([name, url, label]) {
    const isExactMatch = [name, label].map(normaliseText).includes(query);
    return (isExactMatch ? 2 : 0) + (url.startsWith(modelPrefix) ? 1 : 0);
  }
  const matches = CLASSES.filter(([name, , label]) => normaliseText(`${name}\n${label}`).includes(query));
  return matches.sort((a, b) => computeRank(b) - computeRank(a));
}

// Only the first result is a tab stop. The arrow keys reach the others.
function createResultItem([name, url], index) {
  const item = createElement("li");
  item.append(createElement("a", { textContent: name, href: url, tabIndex: index === 0 ? 0 : -1 }));
  return item;
}

function enableSearch(container) {
  const input = container.querySelector("input");
  const resultList = container.querySelector("ul");
  const status = container.querySelector("p");
  const showAllButton = createElement("button", { type: "button", hidden: true });
  const insertCount = (message, count) => message.replace("#", count.toLocaleString(document.documentElement.lang));

  function showResults(maxCount) {
    const query = normaliseText(input.value);
    const matches = searchClasses(query);
    const omittedCount = matches.length - maxCount;
    resultList.replaceChildren(...matches.slice(0, maxCount).map(createResultItem));
    showAllButton.hidden = omittedCount <= 0;
    if (omittedCount > 0) {
      status.textContent = insertCount(status.dataset.more, omittedCount);
      showAllButton.textContent = insertCount(status.dataset.all ?? "#", matches.length);
    } else {
      status.textContent = query && matches.length === 0 ? status.dataset.none : "";
    }
  }

  function hideResults() {
    resultList.replaceChildren();
    status.textContent = "";
    showAllButton.hidden = true;
  }

  status.after(showAllButton);
  container.hidden = false;
  input.oninput = () => showResults(MAX_SEARCH_RESULTS);
  showAllButton.onclick = () => {
    showResults(Infinity);
    queryAll("a", resultList)[MAX_SEARCH_RESULTS].focus();
  };
  // In the narrow layout, the results overlay the page.
  resultList.onclick = () => {
    if (!wideLayoutQuery.matches) hideResults();
  };
  container.addEventListener("keydown", (event) => {
    if (event.isComposing) return;
    if (event.key === "Escape") {
      input.focus();
      hideResults();
    } else if (event.target === input && ["Enter", "ArrowDown"].includes(event.key)) {
      if (!resultList.hasChildNodes()) showResults(MAX_SEARCH_RESULTS);
      if (event.key === "Enter") resultList.querySelector("a")?.click();
    }
    moveFocus(event, queryAll("input, a, button:not([hidden])", container), { ArrowUp: -1, ArrowDown: 1 });
  });
}

// Copying a derivation

// Word converts pasted MathML to a native equation.
function serialiseMathML(derivation) {
  const subject = derivation.querySelector(".subject");
  const subjectMarkup = subject.querySelector("math")?.innerHTML ?? createElement("mtext", { textContent: subject.textContent }).outerHTML;
  const stepsMarkup = queryAll(".steps math", derivation).map((step) => step.innerHTML).join("");
  const markup = `<math xmlns="http://www.w3.org/1998/Math/MathML">${subjectMarkup}${stepsMarkup}</math>`;
  return markup.replace(/ class="[^"]*"/g, "").replaceAll("&nbsp;", "&#160;");
}

function createCopyButton(label, getText) {
  const button = createElement("button", { type: "button", textContent: label, tabIndex: -1 });
  button.onclick = async () => {
    await navigator.clipboard.writeText(getText());
    button.textContent = document.body.dataset.copied;
    setTimeout(() => (button.textContent = label), COPIED_MESSAGE_MILLISECONDS);
  };
  return button;
}

function addCopyButtons(derivation) {
  const container = createElement("span", { className: "copy" });
  container.append(
    createCopyButton(document.body.dataset.copy, () => derivation.dataset.latex),
    createCopyButton(document.body.dataset.copyWord, () => serialiseMathML(derivation)),
  );
  derivation.append(container);
  return [...container.children];
}

// The buttons of sibling `derivations` share one tab stop, within which the arrow keys move.
function enableCopying(derivations) {
  const buttons = derivations.flatMap(addCopyButtons);
  const rowLength = buttons.length / derivations.length;
  const offsetsByKey = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -rowLength, ArrowDown: rowLength };
  buttons[0].tabIndex = 0;
  for (const button of buttons) {
    button.onkeydown = (event) => moveFocus(event, buttons, offsetsByKey);
    button.onfocus = () => buttons.forEach((other) => (other.tabIndex = other === button ? 0 : -1));
  }
}

// Navigation

const findLastReached = (elements) =>
  elements.findLast((element) => element?.checkVisibility() && element.getBoundingClientRect().top < SCROLL_THRESHOLD_PIXELS);
const listScrollAnchors = (section) => [section, ...queryAll(".working, figure, .slider", section).filter((anchor) => !anchor.closest(".step"))];

// Returns the current section's id, and the index and offset of its scroll anchor. Null above the first section.
function captureScrollPosition() {
  const section = findLastReached(queryAll("main section[id]"));
  if (!section) return null;
  const anchors = listScrollAnchors(section);
  const anchor = findLastReached(anchors);
  return { sectionId: section.id, anchorIndex: anchors.indexOf(anchor), offset: Math.round(anchor.getBoundingClientRect().top) };
}

// The anchor takes the focus, so that Tab continues from it.
function restoreScrollPosition({ sectionId, anchorIndex, offset }) {
  const section = document.getElementById(sectionId);
  if (!section) return;
  const anchor = listScrollAnchors(section)[anchorIndex] ?? section;
  scrollBy(0, anchor.getBoundingClientRect().top - offset);
  anchor.tabIndex = -1;
  anchor.focus({ preventScroll: true });
  anchor.onblur = () => anchor.removeAttribute("tabindex");
}

// Tabbing to a language link scrolls the page, so the link passes on the position from before the first Tab.
function enableLanguageLinks(links) {
  let positionBeforeTabbing = null;
  const clearPosition = () => (positionBeforeTabbing = null);
  addEventListener("keydown", ({ key, shiftKey, target }) => {
    const isInContent = target.closest("main") !== null;
    const opensMenu = key === " " && target.matches(".contents summary");
    if (key === "Tab" && (shiftKey || !isInContent)) positionBeforeTabbing ??= captureScrollPosition();
    else if (isInContent ? key !== "Shift" : !NAVIGATION_KEYS.includes(key) && !opensMenu) clearPosition();
  });
  for (const type of ["wheel", "pointerdown", "hashchange"]) addEventListener(type, clearPosition, { passive: true });
  for (const link of links) {
    link.onclick = () => {
      const position = positionBeforeTabbing ?? captureScrollPosition();
      link.hash = STATE_HASH_PREFIX + encodeURIComponent(JSON.stringify({ ...captureState(), position }));
    };
  }
}

function highlightCurrentSection(links) {
  const targets = links.map((link) => document.getElementById(link.hash.slice(1)));
  addEventListener("scroll", () => {
    const currentTarget = findLastReached(targets);
    links.forEach((link, index) => (link.ariaCurrent = currentTarget && targets[index] === currentTarget ? "location" : null));
  });
}

// The table of contents is expanded in the wide layout. In the narrow one, following a link collapses it.
function resetTableOfContents() {
  queryAll(".contents details").forEach((details) => (details.open = wideLayoutQuery.matches));
}

function revealHashTarget() {
  const target = document.getElementById(location.hash.slice(1));
  const closedAncestor = target?.closest("details:not([open])");
  if (closedAncestor) {
    closedAncestor.open = true;
    target.scrollIntoView();
  }
}

// A container that scrolls horizontally must be focusable, for keyboard users.
function updateOverflow(containers) {
  const overflows = containers.map((container) => container.scrollWidth > container.clientWidth);
  containers.forEach((container, index) => {
    container.classList.toggle("fits", !overflows[index]);
    if (overflows[index]) container.tabIndex = 0;
    else container.removeAttribute("tabindex");
  });
}

const overflowObserver = new ResizeObserver((entries) => updateOverflow(entries.map((entry) => entry.target)));

// Printing

// Not every browser lets a print stylesheet open a details element.
function expandForPrinting() {
  const closedCollapsibles = collapsibles.filter((collapsible) => !collapsible.open);
  closedCollapsibles.forEach((collapsible) => (collapsible.open = true));
  addEventListener("afterprint", () => closedCollapsibles.forEach((collapsible) => (collapsible.open = false)), { once: true });
}

// Initialisation

const savedState = loadState();
document.body.classList.add("scripted");
if (savedState.openIndices) collapsibles.forEach((collapsible, index) => (collapsible.open = savedState.openIndices.includes(index)));
collapsibles.forEach((collapsible) => (collapsible.ontoggle = saveState));
sliders.forEach((slider, index) => enableSlider(slider, savedState.sliderSteps?.[index]));
sortableTables.forEach((table, index) => enableSorting(table, savedState.sorts?.[index]));
queryAll(".find").forEach(enableSearch);
if (navigator.clipboard) Map.groupBy(queryAll(".working:not(.step *)"), (derivation) => derivation.parentElement).forEach(enableCopying);
queryAll(".count > :first-child").forEach((count) => (count.tabIndex = 0));
enableLanguageLinks(queryAll(".languages a"));

const contentsLinks = queryAll(".contents ol a");
highlightCurrentSection(contentsLinks);
contentsLinks.forEach((link) => link.addEventListener("click", resetTableOfContents));
wideLayoutQuery.onchange = resetTableOfContents;
resetTableOfContents();

// The height of a long table depends on whether it fits, and must be final before a scroll position is restored.
updateOverflow(queryAll(".scroll:has(> .numbers)"));
document.fonts.ready.then(() => {
  queryAll(".scroll, .steps").forEach((container) => overflowObserver.observe(container));
  if (savedState.position) restoreScrollPosition(savedState.position);
});

// Following a link within the page adds a history entry without a state.
addEventListener("hashchange", () => {
  revealHashTarget();
  saveState();
});
if (!savedState.openIndices) revealHashTarget();
saveState();
addEventListener("beforeprint", expandForPrinting);
