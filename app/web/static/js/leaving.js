// Going to another page once a form is sent. On a slow link this one stays on show meanwhile, and must take no more presses.

function leave(go) {
  document.documentElement.dataset.state = "loading";
  go();
}

export const goTo = (url) => leave(() => location.assign(url));
export const replaceWith = (url) => leave(() => location.replace(url));
export const reload = () => leave(() => location.reload());
