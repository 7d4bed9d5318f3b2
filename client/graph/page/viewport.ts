import { select } from "d3-selection";
import { type D3ZoomEvent, zoom, zoomIdentity, zoomTransform } from "d3-zoom";
import type { Camera } from "../messages";

export interface Size {
  readonly width: number;
  readonly height: number;
}

/** The window onto the drawing. It keeps all of the drawing in view until the user zooms or pans. */
export interface Viewport {
  /** Call it after each layout. */
  resize(drawing: Size): void;
  showAll(): void;
  zoomBy(factor: number): void;
  /** The scale at which a drawing of that size would fit. */
  scaleFor(drawing: Size): number;
}

export const ZOOM_STEP = 1.4;
const MARGIN = 16;
const ROOM_FOR_BUTTONS = 28;
const MOST_ZOOM = 2.5;
const KEY_PAN = 60;
const KEY_DIRECTIONS = new Map<string, [number, number]>([
  ["ArrowLeft", [1, 0]],
  ["ArrowRight", [-1, 0]],
  ["ArrowUp", [0, 1]],
  ["ArrowDown", [0, -1]],
]);

/** `saved` is where the user had left it. `onMove` gets undefined while the drawing is fitted. */
export function createViewport(
  frame: HTMLElement,
  canvas: HTMLElement,
  saved: Camera | undefined,
  onMove: (camera: Camera | undefined) => void,
): Viewport {
  const surface = select(frame);
  let drawing: Size = { width: 1, height: 1 };
  let isFitted = !saved;

  const behavior = zoom<HTMLElement, unknown>()
    // The wheel alone scrolls, as it does everywhere else in the editor. A pinch arrives as a wheel with Ctrl.
    .filter((event) => (event.type === "wheel" ? event.ctrlKey || event.metaKey : !event.button))
    .wheelDelta(({ deltaY }) => -Math.max(-30, Math.min(30, deltaY)) / 100)
    .clickDistance(4)
    .on("zoom", ({ transform: { x, y, k }, sourceEvent }: D3ZoomEvent<HTMLElement, unknown>) => {
      if (sourceEvent) isFitted = false;
      canvas.style.transform = `translate(${x}px, ${y}px) scale(${k})`;
      onMove(isFitted ? undefined : { x, y, scale: k });
    });
  surface.call(behavior).on("dblclick.zoom", null);
  if (saved) moveTo(saved);

  function moveTo({ x, y, scale }: Camera): void {
    behavior.transform(surface, zoomIdentity.translate(x, y).scale(scale));
  }

  function scaleFor({ width, height }: Size): number {
    const room = (length: number) => Math.max(1, length - 2 * MARGIN);
    return Math.min(1, room(frame.clientWidth) / width, room(frame.clientHeight - ROOM_FOR_BUTTONS) / height);
  }

  function showAll(): void {
    isFitted = true;
    const scale = scaleFor(drawing);
    moveTo({ x: (frame.clientWidth - drawing.width * scale) / 2, y: MARGIN, scale });
  }

  function resize(size: Size): void {
    drawing = size;
    behavior.scaleExtent([scaleFor(drawing) / 2, MOST_ZOOM]);
    if (isFitted) showAll();
  }

  function zoomBy(factor: number): void {
    isFitted = false;
    behavior.scaleBy(surface, factor);
  }

  /** In pixels of the screen. */
  function panBy(x: number, y: number): void {
    isFitted = false;
    const { k } = zoomTransform(frame);
    behavior.translateBy(surface, x / k, y / k);
  }

  new ResizeObserver(() => resize(drawing)).observe(frame);
  frame.addEventListener("wheel", (event) => {
    event.preventDefault();
    if (!event.ctrlKey && !event.metaKey) panBy(-event.deltaX, -event.deltaY);
  });
  window.addEventListener("keydown", ({ key, ctrlKey, metaKey, altKey }) => {
    if (ctrlKey || metaKey || altKey) return;
    const direction = KEY_DIRECTIONS.get(key);
    if (direction) panBy(direction[0] * KEY_PAN, direction[1] * KEY_PAN);
    else if (key === "+" || key === "=") zoomBy(ZOOM_STEP);
    else if (key === "-") zoomBy(1 / ZOOM_STEP);
    else if (key === "0") showAll();
  });
  // The frame does not scroll, so Tab would otherwise move the focus out of sight.
  canvas.addEventListener("focusin", ({ target }) => {
    const [inner, outer] = [(target as Element).getBoundingClientRect(), frame.getBoundingClientRect()];
    const x = Math.max(outer.left - inner.left, Math.min(0, outer.right - inner.right));
    const y = Math.max(outer.top - inner.top, Math.min(0, outer.bottom - inner.bottom));
    const isByKeyboard = (target as Element).matches(":focus-visible");
    if (isByKeyboard && (x !== 0 || y !== 0)) panBy(x + Math.sign(x) * KEY_PAN, y + Math.sign(y) * KEY_PAN);
  });

  return { resize, showAll, zoomBy, scaleFor };
}
