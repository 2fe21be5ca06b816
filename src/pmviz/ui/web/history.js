// Streamlit adds a step to the history for each setting that changes in the address. Back would
// then stop at half-changed views, so only the first change after a click or a key makes a step.
if (!window.pmvizMergesSteps) {
  window.pmvizMergesSteps = true;
  const push = history.pushState.bind(history);
  let acted = false;
  for (const gesture of ["pointerdown", "click", "keydown"]) {
    addEventListener(gesture, () => (acted = true), true);
  }
  addEventListener("popstate", () => (acted = false));
  history.pushState = (...step) => {
    acted ? push(...step) : history.replaceState(...step);
    acted = false;
  };
}
