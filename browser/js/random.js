// Makes Math.random and the date the same in replay as they were during capture.

if (pageConfig.dateShift) intercept(Date, "now", (now) => now() + pageConfig.dateShift);

if (pageConfig.seed) {
  let state = pageConfig.seed;
  for (const character of location.pathname) state = Math.imul(state, 31) + character.charCodeAt(0);
  // A Weyl sequence through MurmurHash3's finaliser.
  const draw = () => {
    let bits = (state = (state + 0x9e3779b9) | 0);
    bits = Math.imul(bits ^ (bits >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return (bits ^ (bits >>> 16)) >>> 0;
  };
  Math.random = function random() {
    return (draw() * 2 ** 21 + (draw() >>> 11)) / 2 ** 53;
  };
}
