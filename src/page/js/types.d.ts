/** The name of the events by which the page's world and ours talk. It is made up for each process. */
declare const CHANNEL: string;

/** A console helper, present only in scripts that are run through the DevTools protocol. */
declare function getEventListeners(target: EventTarget): Record<string, unknown[]>;

interface Element {
  checkVisibility(options?: { opacityProperty?: boolean; visibilityProperty?: boolean }): boolean;
}

interface CSSStyleDeclaration {
  contentVisibility: string;
}

interface PerformanceEntry {
  responseStatus?: number;
}

interface Point {
  x: number;
  y: number;
}

interface Naming {
  name: string;
  from: "accessibility" | "label" | "text" | "icon" | "none";
  /** Other words that a person might know it by. */
  aliases: string[];
}

/** Mirrors `Control` in control.rs. */
interface Control extends Naming {
  role: string;
  rect: number[];
  /** Found by how it behaves, not by its tag or role. */
  implicit?: boolean;
  faint?: boolean;
  disabled?: boolean;
  focused?: boolean;
  checked?: boolean;
  mixed?: boolean;
  expanded?: boolean;
  href?: string;
  rel?: string;
  opensTab?: boolean;
  operatesPage?: boolean;
  opens?: boolean;
  drags?: boolean;
  current?: boolean;
  hasMethod?: boolean;
  actsOnChange?: boolean;
  red?: boolean;
  colour?: string;
  form?: number;
  submits?: boolean;
  field?: Field;
}

/** Mirrors `Field` in control.rs. */
interface Field {
  kind: string;
  value: string;
  password?: string;
  secret?: boolean;
  truncated?: boolean;
  readOnly?: boolean;
  required?: boolean;
  invalid?: boolean;
  placeholder?: string;
  autocomplete?: string;
  key?: string;
  maxLength?: number;
  suggests?: boolean;
  multiple?: boolean;
  options?: { label: string; selected: boolean; disabled: boolean }[];
}

/** Mirrors `Opening` in reading.rs. */
interface Opening {
  id: number;
  tag: string;
  class?: string;
  role?: string;
  label?: string;
  /** 1 for a box within a line, 2 for a box that makes lines of its own. */
  box?: number;
  floats?: boolean;
  struck?: boolean;
  /** Its own words are red or on red, and enough for a message. */
  red?: boolean;
  /** Its digits are drawn small, against the number before them. */
  raised?: boolean;
  /** A margin parts its digits from the number before them. */
  apart?: boolean;
  /** The element in which an empty box follows its last words. */
  blank_in?: number;
  stamp?: string;
  swatch?: string;
  test_id?: string;
  selector?: string;
  matched?: string[];
  muted?: boolean;
  selected?: boolean;
  current_step?: boolean;
  scrolls?: boolean;
  span?: number;
  rows?: number;
  bounds?: number[];
  pane?: { x: number; y: number; across: number; below: number };
  position?: number;
  count?: number;
  columns?: number;
  busy?: boolean;
  current?: boolean;
  frame?: string;
  corner?: Point;
  control?: Control;
}

/** A page as a stream: an element opens, text, and 0 where an element closes. */
type Token = Opening | string | 0;

/** Mirrors `Aim` in aim.rs. */
type Aim =
  | { outcome: "ready"; point: Point; rect: number[] }
  | { outcome: "covered"; by: number[] }
  | { outcome: "changed" | "disabled" | "unseen" };

interface String {
  toWellFormed(): string;
}

interface StoredDatabase {
  name: string;
  version: number;
  stores: StoredStore[];
}

interface StoredPath {
  name: string;
  keyPath?: string;
  keyPathArray?: string[];
}

interface StoredStore extends StoredPath {
  autoIncrement?: boolean;
  indexes?: (StoredPath & IDBIndexParameters)[];
  records?: { key?: IDBValidKey; keyEncoded?: EncodedValue; value?: unknown; valueEncoded?: EncodedValue }[];
}

/** A value that JSON cannot hold, as an object with one key that says what it is. */
type EncodedValue =
  | undefined
  | boolean
  | number
  | string
  | {
      v?: string;
      bi?: string;
      d?: string | null;
      r?: { p: string; f: string };
      a?: EncodedValue[];
      m?: EncodedValue[][];
      s?: EncodedValue[];
      ab?: { b: string };
      ta?: { b: string; k: string };
      o?: { k: string; v: EncodedValue }[];
      id?: number;
      ref?: number;
    };
