// Forms whose answer is another address, so that Back, a bookmark and Print all keep the view.
import { campaign } from "../api.js";
import { onSubmit } from "../forms.js";
import { goTo } from "../leaving.js";

for (const form of document.querySelectorAll("[data-goes-to]")) {
  onSubmit(form, (read) => {
    const query = new URLSearchParams({ campaign });
    for (const [name, text] of new FormData(form)) {
      if (text.trim()) query.append(name, typeof read[name] === "number" ? read[name] : text.trim());
    }
    goTo(`${form.dataset.goesTo}?${query}`);
  });
}
