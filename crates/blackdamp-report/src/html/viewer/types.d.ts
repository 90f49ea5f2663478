// The data that html/mod.rs and the workbench's server give the viewer.

type Point = [number, number];
type Child = Node | string | false | null | undefined;

interface Dungeon {
  rooms: { name: string; outline: Point[]; height: number; note: string }[];
  vents: {
    name: string;
    kind: string;
    ends: [number, number];
    at: Point | null;
    loss: [number, string] | null;
    is_new: boolean;
  }[];
  levels: [string, [Point, Point]][];
  parties: string[];
  gases: string[];
}

interface Frame {
  round: number;
  oxygen: number[];
  smoke: number[];
  water: number[];
  gases: number[][];
  haze: number[];
  temperature: number[];
  sight: Point[];
  absent: number[];
  cfm: number[];
  vents: string;
  creatures: [place: number, head: number, hp: number, condition: number][];
  fires: [place: number, lit: boolean][];
  weather: string;
}

interface Note {
  text: string;
  warns: boolean;
}

/** A value in it, times `size` plus `offset`, is in feet, cubic feet or °F. */
interface Unit {
  symbol: string;
  size: number;
  offset: number;
}

interface Play {
  label: string;
  round_seconds: number;
  units: [length: Unit, volume: Unit, temperature: Unit];
  map: Dungeon | null;
  gases: string[];
  dangers: number[];
  choking_haze: number;
  temperatures: [number, number];
  creatures: string[];
  fires: string[];
  frames: Frame[];
  lines: { round: number; text: string; kind: string; room: number | null }[];
}

interface Section {
  title: string;
  header: string[];
  rows: string[][];
  shades: number[][];
  curves: [string, Point[]][];
  across: string | null;
  gives_times: boolean;
  misses: number[];
  notes: Note[];
}

interface Page {
  title: string;
  verdict: string;
  round_seconds: number;
  notes: Note[];
  map: Dungeon;
  plays: Play[];
  above: Section[];
  below: Section[];
}

/** Something that rooms can be shaded by. */
interface Quantity {
  name: string;
  value(frame: Frame, room: number): number;
  /** From 0, harmless, to 1. */
  badness(frame: Frame, room: number): number;
  show(value: number): string;
  ends: [string, string];
}

type Choice = { room: number } | { vent: number };

interface DueCheck {
  who: string;
  rule: string;
  nth: number;
  sides: number;
  target: number;
  under: boolean;
  called: string | null;
  entered: number | null;
}

interface Sitting {
  version: string;
  page: Page | null;
  error: string | null;
  can_undo: boolean;
  can_redo: boolean;
  due: [number, DueCheck[]] | null;
}
