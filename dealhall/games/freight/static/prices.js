// What is legal at a freight table, and what a price earns, as the hub counts them.

export const selling = (episode) => episode.role === "carrier";

export const worth = ({ facts }) => facts.sale_price - facts.goods_cost;

export function earns(episode, table, price) {
  return selling(episode) ? price - table.facts.lane_price : worth(episode) - price;
}

/** A shipper's first bid has no `min`. */
export function limits(episode, table) {
  const last = table.latest?.terms.price ?? null;
  if (selling(episode)) return { min: table.facts.floor, max: last ?? table.facts.ceiling };
  return { min: last, max: worth(episode) };
}

/** What a person may offer. The hub would take a price below 0, but from a person that is a slip. */
export function allowed(episode, table) {
  const { min, max } = limits(episode, table);
  return { min: Math.max(min ?? 0, 0), max };
}

export function isLegal(episode, table, price) {
  const { min, max } = allowed(episode, table);
  return price <= max && price >= min;
}

export function mayAccept(episode, table, price) {
  return (
    episode.rules.accept_past_limit ||
    (selling(episode) ? price >= table.facts.floor : price <= worth(episode))
  );
}

/** Whether the counterpart already offers this price, or one that is better for us. */
export function alreadyOffered(episode, table, price) {
  return (
    Boolean(table.theirs) && earns(episode, table, table.theirs.terms.price) >= earns(episode, table, price)
  );
}
