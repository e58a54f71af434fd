// Places in a task's window, and on the picture of it.

/**
 * Lays an element over that box of the picture.
 * @param {Box} box @param {Size} viewport
 */
export function boxStyle({ x, y, width, height }, viewport) {
  const [across, down] = [100 / viewport.width, 100 / viewport.height];
  return { left: `${x * across}%`, top: `${y * down}%`, width: `${width * across}%`, height: `${height * down}%` };
}

/**
 * Hangs an element from that box, towards the middle of the picture, where there is room.
 * @param {Box} box @param {Size} viewport
 */
export function besideStyle({ x, y, width, height }, viewport) {
  const [across, down] = [100 / viewport.width, 100 / viewport.height];
  return {
    ...(x * across < 60 ? { left: `${Math.max(x, 0) * across}%` } : { right: `${100 - (x + width) * across}%` }),
    ...((y + height) * down < 60 ? { top: `${(y + height) * down}%` } : { bottom: `${100 - y * down}%` }),
  };
}

/**
 * Where the pointer is, as shares of the picture's width and height.
 * @param {On<HTMLElement, MouseEvent>} event @returns {Point}
 */
export function shareOf({ clientX, clientY, currentTarget }) {
  const { x, y, width, height } = currentTarget.getBoundingClientRect();
  return { x: (clientX - x) / width, y: (clientY - y) / height };
}

/** @param {Point} share @param {Size} viewport @returns {Point} */
export const pointAt = (share, { width, height }) => ({ x: share.x * width, y: share.y * height });

/**
 * The smallest control there, which is the one that a click would reach.
 * @param {Point} share @param {ScreenView} screen @returns {ScreenControl | undefined}
 */
export function controlAt(share, { controls, viewport }) {
  const { x, y } = pointAt(share, viewport);
  /** @param {ScreenControl} control */
  const holds = ({ box, state }) =>
    !state.includes("covered") && x >= box.x && x < box.x + box.width && y >= box.y && y < box.y + box.height;
  return controls.filter(holds).sort((a, b) => a.box.width * a.box.height - b.box.width * b.box.height)[0];
}
