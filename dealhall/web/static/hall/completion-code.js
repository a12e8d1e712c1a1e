// On a closed event's page, shows somebody who took part their completion code.
import { lastPass } from "../play/passes.js";
import { api } from "../shared/api.js";

const event = location.pathname.match(/^\/events\/(\d+)\/live\/$/)?.[1];
const token = location.hash.slice(1) || lastPass()?.token;

async function look() {
  const { code, status } = await api(`/api/events/${event}/code`, { token }).catch((error) => error);
  if (status === 0 || status === 409 || status >= 500) setTimeout(look, 2000);
  if (!code) return;
  document.querySelector("#code strong").textContent = code;
  document.querySelector("#code").hidden = false;
}

if (event && /^[!-~]+$/.test(token ?? "")) look();
