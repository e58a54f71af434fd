// The console's own types.

/** Whatever can stand in a template. */
type View = object | string | number | boolean | null | undefined;

/** An event, as the listener of one kind of element gets it. */
type On<Element, Kind = Event> = Kind & { currentTarget: Element };

/** What a run is given for its parameters. */
type Values = { inputs: Record<string, unknown>; secrets: Record<string, unknown> };

/** The steps that are being written in an open task. */
interface Draft {
  /** The workflow that it came from, or was last saved as. */
  name: string;
  /** All of the definition but its steps and parameters. */
  base: Definition;
  items: DraftItem[];
  parameters: Record<string, Parameter>;
  /** What stands for each parameter when the steps are tried. */
  samples: Record<string, unknown>;
  /** The task's `/steps` as last seen, each as JSON. */
  done: string[];
  /** The item before which new steps go. Without one they go last. */
  before?: number;
  /** The items that are being run again, and the pause that was answered with them. */
  replay?: { ids: number[]; pause: string };
  /** The item on which the last replay failed. */
  failed?: { id: number; pause: string };
  nextId: number;
}

interface DraftItem {
  id: number;
  step: Step;
  /** Its place in `done`, by which a later keystroke amends it. */
  source?: number;
}
