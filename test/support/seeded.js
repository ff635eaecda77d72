export function seeded(seed) {
  let state = seed;
  const random = () => (state = (state * 48_271) % 2_147_483_647) / 2_147_483_647;
  return { chance: (odds) => random() < odds, pick: (items) => items[Math.floor(random() * items.length)] };
}
