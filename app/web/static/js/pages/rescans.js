import { campaignPath, send } from "../api.js";
import { $ } from "../dom.js";
import { onSubmit } from "../forms.js";
import { reload } from "../leaving.js";

onSubmit($("#mark"), async ({ condition, ...ticks }) => {
  const measurements = Object.keys(ticks).filter((id) => ticks[id]);
  if (!measurements.length) throw new Error("Tick the scans to mark.");
  await send("PUT", `${campaignPath}/rescans`, { measurements, condition });
  reload();
});
