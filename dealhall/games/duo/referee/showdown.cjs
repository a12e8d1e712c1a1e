// Answers dealhall's questions from Pokémon Showdown, one line of JSON for each.
//
// It calls the simulator's classes, and not its text stream, which would also obey >eval. A question holds
// only whole numbers, and every choice is spelled from those.
const { join } = require("node:path");
const { createInterface } = require("node:readline");

const home = join(process.argv[2], "node_modules", "pokemon-showdown");
const { Battle, Dex } = require(join(home, "dist", "sim"));
const { extractChannelMessages } = require(join(home, "dist", "sim", "battle"));
const { version } = require(join(home, "package.json"));

const FORMAT = "gen9multirandombattle";
const PLAYERS = ["p1", "p2", "p3", "p4"];
const BATTLES_KEPT = 1024;
const SHOWS_SPECIES = /^\|(?:switch|drag|replace|detailschange|-formechange)\|[^|]*\|([^,|]+)/;
const UNTOLD = /^\|(?:t:|player|rule|tier|gen|gametype|debug|win|upkeep|$)(?:\||$)/;
const dex = Dex.forFormat(FORMAT);
const kept = new Map();

function whole(numbers) {
  if (!numbers.every(Number.isSafeInteger)) throw new Error("A question may hold only whole numbers.");
  return numbers;
}

function spell(numbers) {
  const [slot, place, tera] = whole(numbers);
  return slot ? `move ${slot}${place ? ` ${place}` : ""}${tera ? " terastallize" : ""}` : `switch ${place}`;
}

function chart() {
  const types = dex.types.names().filter((type) => type !== "Stellar");
  const against = (attack, type) =>
    dex.getImmunity(attack, type) ? 2 ** dex.getEffectiveness(attack, type) : 0;
  const row = (attack) =>
    types.map((type) => [type, against(attack, type)]).filter(([, times]) => times !== 1);
  return Object.fromEntries(types.map((attack) => [attack, Object.fromEntries(row(attack))]));
}

// A request may name a move that the dex lacks, such as Recharge. Its power is NaN, and it has little else.
function describeMove(name) {
  const move = dex.moves.get(name);
  const hits = move.multihit ?? 1;
  return {
    type: move.type || "Normal",
    category: move.category ?? "Status",
    power: move.basePower || 0,
    hits: Array.isArray(hits) ? 3 : hits,
    accuracy: typeof move.accuracy === "number" ? move.accuracy : 100,
    priority: move.priority ?? 0,
    target: move.target ?? "self",
    // Its type alone decides how effective it is, so a claim about it can be checked.
    plain: move.basePower > 0 && !(move.onModifyType || move.onEffectiveness || move.ignoreImmunity),
    about: move.shortDesc ?? "",
  };
}

// Only what the simulator's request would tell the player about its own side, and nothing of its ally's.
function describeTeam(side) {
  return side.pokemon.map((pokemon) => {
    const told = pokemon.getSwitchRequestData();
    return {
      name: pokemon.name,
      species: pokemon.baseSpecies.name,
      level: pokemon.level,
      active: told.active,
      hp: pokemon.hp,
      max_hp: pokemon.maxhp,
      status: pokemon.hp ? pokemon.status : "",
      types: pokemon.getTypes(),
      stats: told.stats,
      item: dex.items.get(told.item).name,
      ability: dex.abilities.get(told.ability).name,
      tera_type: told.teraType,
      moves: told.moves.map((id) => dex.moves.get(id).name),
    };
  });
}

function describeRequest(side) {
  const { active, side: own } = side.activeRequest;
  const reviving = own.pokemon[0].reviving;
  const places = side.pokemon.flatMap((one, at) =>
    (reviving ? one.fainted : at && !one.fainted) ? [at + 1] : [],
  );
  return {
    moves: (active?.[0].moves ?? []).map((m) => ({
      name: m.move,
      target: m.target ?? "",
      usable: !m.disabled,
    })),
    switches: active?.[0].trapped ? [] : places,
    tera: Boolean(active?.[0].canTerastallize),
  };
}

class Sitting {
  constructor(seeds) {
    this.battle = new Battle({ formatid: FORMAT, seed: whole(seeds[0]) });
    for (const [at, id] of PLAYERS.entries())
      this.battle.setPlayer(id, { name: id, seed: whole(seeds[at + 1]) });
    this.read = 0;
    this.teams = {};
    this.moves = {};
  }

  play(choices) {
    return PLAYERS.filter((id) => choices[id] && !this.battle.choose(id, spell(choices[id])));
  }

  // All that is new since the last report.
  report(refused) {
    const { battle } = this;
    const spectated = extractChannelMessages(battle.log.slice(this.read).join("\n"), [0])[0];
    const log = spectated.filter((line) => line && !UNTOLD.test(line));
    this.read = battle.log.length;
    const answer = { log, requests: {}, teams: {}, species: {}, moves: {}, refused, winner: null };
    if (battle.ended) answer.winner = battle.winner ? Number(!battle.winner.includes("p1")) : "tie";
    for (const name of log.map((line) => SHOWS_SPECIES.exec(line)?.[1]).filter(Boolean)) {
      const { types, baseStats } = dex.species.get(name);
      answer.species[name] = { types, stats: baseStats };
    }
    for (const side of battle.sides) {
      if (!battle.ended && !side.isChoiceDone()) answer.requests[side.id] = describeRequest(side);
      const team = describeTeam(side);
      const asked = answer.requests[side.id]?.moves.map((move) => move.name) ?? [];
      for (const name of [...team.flatMap((one) => one.moves), ...asked]) {
        if (!this.moves[`${side.id} ${name}`]) answer.moves[name] = describeMove(name);
        this.moves[`${side.id} ${name}`] = true;
      }
      if (this.teams[side.id] !== JSON.stringify(team)) answer.teams[side.id] = team;
      this.teams[side.id] = JSON.stringify(team);
    }
    return answer;
  }
}

// A battle is kept under its whole history. One that is not kept is played again from its seeds.
function answer({ seeds, choices }) {
  const key = (steps) => JSON.stringify([seeds, choices.slice(0, steps)]);
  let sitting = choices.length ? kept.get(key(-1))?.pop() : undefined;
  if (!kept.get(key(-1))?.length) kept.delete(key(-1));
  let last;
  const steps = sitting ? choices.slice(-1) : choices;
  if (!sitting) {
    sitting = new Sitting(seeds);
    last = { ...sitting.report([]), chart: chart(), version };
  }
  for (const step of steps) last = sitting.report(sitting.play(step));
  if (!sitting.battle.ended)
    kept.set(key(choices.length), [...(kept.get(key(choices.length)) ?? []), sitting]);
  if (kept.size > BATTLES_KEPT) kept.delete(kept.keys().next().value);
  return last;
}

// The first battle loads the data, and is no measure of how long an answer should take.
new Sitting(Array(5).fill([1, 2, 3, 4]));
console.log(JSON.stringify({ version }));
createInterface({ input: process.stdin }).on("line", (line) =>
  console.log(JSON.stringify(answer(JSON.parse(line)))),
);
