// The parts of the API's replies that the console reads. openapi/ has the whole of them.

type Page<T> = { items: T[]; next: string | null };
type Control = { role: string; name: string };
type Candidate = Control & { id: string; context: string; probability?: number };
type Box = { x: number; y: number; width: number; height: number };
type Size = { width: number; height: number };

interface Task {
  id: string;
  status: string;
  url: string;
  goal: string | null;
  step: { path: string; text: string } | null;
  pause: Pause | null;
  stop: Stop | null;
  page: { url: string; title: string } | null;
  usage: Record<string, number>;
  limits: Record<string, number>;
  output: unknown;
  created_at: string;
}

interface Stop {
  reason: string;
  message: string;
  resumable: boolean;
  verified?: boolean;
  in_doubt?: Control;
}

interface Pause {
  id: string;
  task_id: string;
  kind: string;
  message: string;
  actions: string[];
  expires_at: string;
  consequence?: string;
  control?: Control;
  subject?: string;
  site?: string;
  form?: Record<string, string>;
  amounts?: { label: string; value: number; currency: string }[];
  fields?: { name: string; label: string; secret: boolean }[];
  candidates?: Candidate[];
  differences?: string[];
}

interface Decision {
  kind: "decision";
  by: string;
  operation: string;
  target: string | null;
  probability: number | null;
  candidates: Candidate[];
  latency_ms?: number;
}

interface Action {
  kind: "action";
  operation: string;
  control: Control | null;
  detail: string | null;
  outline: Box | null;
  screenshot: string | null;
  changed: Record<string, string | string[]>;
  took_ms: number;
}

type Entry = { seq: number; at: string; step: string | null } & (
  | Decision
  | Action
  | { kind: "step"; text: string }
  | { kind: "observation" | "resume"; url: string }
  | { kind: "record"; name: string }
  | { kind: "failure"; message: string }
  | { kind: "end"; reason: string }
  | { kind: "pause"; pause: Pause }
  | { kind: "answer"; action: string }
  | { kind: "plan" | "rescue"; steps: unknown[] }
);

interface Records {
  values: Record<string, unknown>;
  sources: Record<string, { url: string; step: string }>;
}

interface ScreenView {
  viewport: Size;
  controls: (Control & { id: string })[];
}

interface Schema {
  $ref?: string;
  type?: string | string[];
  description?: string;
  enum?: unknown[];
  const?: unknown;
  default?: unknown;
  example?: unknown;
  examples?: unknown[];
  items?: Schema;
  properties?: Record<string, Schema>;
  additionalProperties?: Schema | boolean;
  required?: string[];
  oneOf?: Schema[];
  anyOf?: Schema[];
  allOf?: Schema[];
}

type Payload = { description?: string; content?: Record<string, { schema?: Schema; example?: unknown }> };

interface Operation {
  tags?: string[];
  summary?: string;
  description?: string;
  parameters?: { name: string; in: string; required?: boolean; description?: string; schema: Schema }[];
  requestBody?: Payload;
  responses: Record<string, Payload>;
}

interface OpenApi {
  info: { title: string; version: string; description?: string };
  paths: Record<string, Record<string, Operation>>;
  components: { schemas: Record<string, Schema> };
}
