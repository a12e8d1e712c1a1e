// For a bot's author: shows the result of a check when it comes, and stops an upload that is too large.
const file = document.querySelector("input[type=file]");
const waiting = document.querySelector("[data-checking]");

file?.addEventListener("change", () => {
  const most = Number(file.dataset.mostMib);
  const words = `That is over ${most} MiB. Leave out any environment, like .venv.`;
  file.setCustomValidity(file.files[0]?.size > most * 2 ** 20 ? words : "");
  file.reportValidity();
});

for (const form of document.querySelectorAll("form[data-confirm]")) {
  form.addEventListener("submit", (event) => confirm(form.dataset.confirm) || event.preventDefault());
}

async function look() {
  const { bot, checking } = waiting.dataset;
  const answer = await fetch(`/api/bots/${bot}/checking`).catch(() => null);
  // Loading the page again would lose a file that has been chosen.
  if (answer?.ok && (await answer.text()) !== checking && !file?.value)
    location.replace(`/bots/${bot}/manage`);
  else setTimeout(look, 1500);
}

if (waiting) setTimeout(look, 1500);
