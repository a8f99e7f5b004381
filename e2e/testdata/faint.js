// The texts whose contrast with their background is under 4.5 to 1, as WCAG 2 measures it.
(() => {
  const canvas = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  const luminanceOf = (layers) => {
    for (const color of ["white", ...layers]) {
      canvas.fillStyle = color;
      canvas.fillRect(0, 0, 1, 1);
    }
    const linear = (byte) => (byte <= 10 ? byte / 255 / 12.92 : ((byte / 255 + 0.055) / 1.055) ** 2.4);
    const [red, green, blue] = [...canvas.getImageData(0, 0, 1, 1).data].map(linear);
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05;
  };
  const backgroundsOf = (element) => (element ? [...backgroundsOf(element.parentElement), getComputedStyle(element).backgroundColor] : []);
  const isFaint = (element) => {
    const behind = backgroundsOf(element);
    const ratio = luminanceOf(behind) / luminanceOf([...behind, getComputedStyle(element).color]);
    return Math.max(ratio, 1 / ratio) < 4.5;
  };
  const hasText = (element) => [...element.childNodes].some((node) => node instanceof Text && node.data.trim());
  const all = document.body.querySelectorAll(":not(a:not([href])[aria-label])"); // which is a control that is off, and so exempt
  const shown = [...all].filter((element) => hasText(element) && element.checkVisibility());
  return shown.filter(isFaint).map((element) => element.textContent);
})()
