// The data that the Rust modules beside this folder give the viewer. Lengths are in feet, east and south.

type Point = [number, number];
type Bounds = [Point, Point];
type Box = [left: number, top: number, width: number, height: number];
type Child = Node | string | false | null | undefined;
type Pen = CanvasRenderingContext2D;
type Kind = "room" | "vent" | "creature" | "fire" | "source";

/** Something on the map. The outside is the room with the name `outside`. */
interface Choice {
  /** For a token that stands for several creatures, all their names. */
  all?: string[];
  kind: Kind;
  name: string;
}

interface Shape {
  name: string;
  outline: Point[];
  heart: Point;
  radius: number;
  height: number;
  elevation: number;
  level: number;
  is_loose: boolean;
  note: string;
}

interface Mark {
  at: Point;
  heading: Point;
  floor_of: number | null;
}

interface Way {
  name: string;
  symbol: "opening" | "door" | "secret" | "portcullis" | "window" | "stairs" | "shaft" | "fan" | "cracks";
  ends: [number, number];
  marks: Mark[];
  path: Point[];
  width: number;
  note?: string;
}

interface Dungeon {
  rooms: Shape[];
  vents: Way[];
  levels: { name: string; elevation: number; bounds: Bounds; offset: Point }[];
  are_apart: boolean;
  picture: { corner: Point; feet_per_pixel: number; level: number } | null;
}

/** A value in it, times `size` plus `offset`, is in feet, cubic feet or °F. */
interface Unit {
  symbol: string;
  size: number;
  offset: number;
}

interface Gas {
  name: string;
  effect: string;
  colour: string | null;
  danger: number;
  weight: number;
}

interface Setting {
  map: Dungeon;
  round_seconds: number;
  units: [length: Unit, volume: Unit, temperature: Unit];
  gases: Gas[];
  stale_air: number;
  choking_haze: number;
  rock_temperature: number;
  harmful_heat: number;
  parties: string[];
  players: number;
  creatures: { name: string; group: string; party: number; monster: boolean }[];
  fires: { name: string; size: number; carried: boolean }[];
  sources: { name: string; room: number; gas: number }[];
}

type Changes<T> = [index: number, view: T | null][];
type RoomView = [
  oxygen: number,
  haze: number,
  smoke: number,
  water: number,
  temperature: number,
  thickness: number,
  gases: Point[],
  aloud: number,
  why: number,
];
type VentView = [state: "O" | "C" | "L" | "B" | "W", cfm: number, rubble: number, dug: number];
type CreatureView = [place: number, head: number, hp: number, full: number, condition: number, troubles: number];

interface Frame {
  round: number;
  weather: number;
  rooms?: Changes<RoomView>;
  vents?: Changes<VentView>;
  creatures?: Changes<CreatureView>;
  fires?: Changes<[place: number, lit: boolean]>;
  sources?: Changes<boolean>;
}

interface Air {
  oxygen: number;
  haze: number;
  smoke: number;
  water: number;
  temperature: number;
  /** Smoke is clear, seen, stings or chokes: 0 to 3. */
  thickness: number;
  gases: [gas: number, strength: number][];
  aloud: string;
  why: string;
}

interface CreatureState {
  place: number;
  head: number;
  hp: number;
  full: number;
  condition: string;
  troubles: string;
}

interface Passage {
  state: VentView[0];
  cfm: number;
  rubble: number;
  dug: number;
}

/** A whole frame. A thing that is not there is null. */
interface Moment {
  round: number;
  weather: string;
  rooms: (Air | null)[];
  vents: (Passage | null)[];
  creatures: (CreatureState | null)[];
  fires: ({ place: number; lit: boolean } | null)[];
  sources: (boolean | null)[];
}

type Subject = [Kind, number] | null;

interface Line {
  round: number;
  text: string;
  kind: string;
  about: Subject;
}

interface Play {
  label: string;
  facts: string;
  setting: number;
  opens: number | null;
  about: Subject;
  frames: Frame[];
  lines: Line[];
}

interface Note {
  text: string;
  warns: boolean;
}

/** With no unit, it is in rounds. */
interface Scale {
  name: string;
  unit: string | null;
}

interface ChartData {
  across: Scale;
  up: Scale;
  curves: [string, Point[]][];
  steps: boolean;
  goals: [string, number][];
  misses: number[];
  all_met: number[];
}

interface Section {
  title: string;
  header: string[];
  rows: string[][];
  plays: (number | null)[];
  shades: number[][];
  chart: ChartData | null;
  notes: Note[];
}

interface Loss {
  vent: string;
  badness: number;
  words: string;
  play: number | null;
}

interface Page {
  title: string;
  verdict: string;
  round_seconds: number;
  notes: Note[];
  settings: Setting[];
  plays: Play[];
  words: string[];
  opens: number;
  above: Section[];
  below: Section[];
  losses: Loss[];
  new_vents: string[];
  picture: string | null;
}

/** What the map is to show. */
interface Scene {
  trial: Trial;
  /** In the players' view, what they may not know has been taken out of it. */
  now: Moment;
  chosen: Choice | null;
  /** The level that stands out, if one does. */
  level: number | null;
  forPlayers: boolean;
  /** The players' party. */
  players: number;
  losses: Map<string, Loss>;
  newVents: string[];
  picture: HTMLImageElement | null;
}

/** The part of the map that is in the window: its top left corner, pixels to a foot, and size in pixels. */
interface View {
  x: number;
  y: number;
  scale: number;
  width: number;
  height: number;
}

/** Something that has been drawn and can be chosen, in pixels. */
interface Target {
  at: Point;
  radius: number;
  choice: Choice;
}

/** What the workbench adds to the viewer. */
interface Host {
  /** Controls that stand beside the time, and at the end of the bar. */
  controls(): Child[];
  menus(): Child[];
  toolbar(): Child[];
  tabs(): Child[];
  notices(): Child[];
  /** What stands in place of the page's verdict, if anything does. */
  headline(): { text: string; note: string; isStale: boolean } | null;
  /** The panel, given what a report would have in it. */
  panel(scene: Scene, details: Child[]): Child[];
  /** A few words after a creature's name. */
  remark(creature: string): string;
}
