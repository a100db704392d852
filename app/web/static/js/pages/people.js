import { get, send } from "../api.js";
import { $, el, put, setText, table } from "../dom.js";
import { act, onSubmit } from "../forms.js";
import { sentence, when } from "../words.js";

const [section, newKey] = [$("#people"), $("#new-key")];

function removal(person) {
  const button = el("button", { "aria-label": `Remove ${person.name}` }, "Remove");
  button.addEventListener("click", () => {
    if (!confirm(`Remove ${person.name}? Their key stops working at once. Their work stays.`)) return;
    act(section, async () => {
      await send("DELETE", `/admin/users/${person.id}`).finally(show);
      if (newKey.dataset.person === person.id) newKey.hidden = true;
      return `Removed ${person.name}.`;
    });
  });
  return button;
}

async function show() {
  const people = await get("/admin/users");
  const columns = [
    { title: "Name", cell: (person) => el("b", person.name) },
    { title: "Role", cell: (person) => sentence(person.role) },
    { title: "Added", labelled: true, cell: (person) => when(person.created_at) },
    { title: "Access", number: true, cell: removal },
  ];
  put($("#list"), table(columns, people));
  $("#list").hidden = !people.length;
  $("#nobody").hidden = people.length > 0;
}

onSubmit($("#add"), async (fields) => {
  const person = await send("POST", "/admin/users", fields);
  $("#add").reset();
  setText($("h2", newKey), `The key for ${person.name}`);
  Object.assign(newKey, { hidden: false }).dataset.person = person.id;
  $("input", newKey).value = person.key;
  $("input", newKey).focus();
  $("input", newKey).select();
  await show();
});

// Back must not show the key to whoever sits down next.
addEventListener("pagehide", () => {
  newKey.hidden = true;
  $("input", newKey).value = "";
});

act(section, show);
