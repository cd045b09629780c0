// Keeps the component's list in the browser's top layer, where no `overflow` of the host page can clip it.

const GAP = 5;

/**
 * @param {HTMLElement} popup
 * @param {HTMLElement} input
 * @returns {(isOpen: boolean) => void} shows the popup under the input, or hides it
 */
export function floatUnder(popup, input) {
  popup.popover = "manual";
  const follow = () => {
    const { left, bottom, width } = input.getBoundingClientRect();
    Object.assign(popup.style, {
      left: `${left + scrollX}px`,
      top: `${bottom + scrollY + GAP}px`,
      width: `${width}px`,
    });
  };
  return (isOpen) => {
    if (popup.isConnected) popup.togglePopover(isOpen);
    if (isOpen) follow();
    for (const type of ["scroll", "resize"]) (isOpen ? addEventListener : removeEventListener)(type, follow, true);
  };
}
