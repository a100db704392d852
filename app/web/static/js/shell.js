// The navigation that every campaign page has.
import { address, campaign, request, timeLimit } from "./api.js";
import { $ } from "./dom.js";

$("#campaign").addEventListener("change", ({ target }) => {
  const chosen = target.value;
  // Back may restore this page as it is now, and it must still name its own campaign.
  target.value = campaign;
  location.assign(address(($("nav [aria-current]") ?? location).pathname, { campaign: chosen }));
});

// Not scrollIntoView, which would also move where the first Tab lands.
const [sections, current] = [$("nav .sections"), $("nav [aria-current]")];
if (current) sections.scrollTop = current.offsetTop - sections.offsetTop - sections.clientHeight / 2;

$("#menu").addEventListener("click", ({ target }) => {
  target.ariaExpanded = String(target.ariaExpanded !== "true");
});

$("#sign-out").addEventListener("click", () =>
  request("POST", "/signout", undefined, timeLimit()).then(() => location.assign("/signin"), (error) => alert(error.message)),
);

$("[data-print]")?.addEventListener("click", () => print());
