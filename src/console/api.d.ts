// The parts of the API's replies that the console reads. openapi/ has the whole of them.

type Page<T> = { items: T[]; next: string | null };
type Control = { role: string; name: string };
type Candidate = Control & { id: string; context: string; probability?: number };
type Point = { x: number; y: number };
type Size = { width: number; height: number };
type Box = Point & Size;
type Step = string | Record<string, unknown>;
type Target = string | { name?: string; role?: string; in?: string; nth?: number; css?: string; test_id?: string };
type WorkflowRef = { name: string; version: number };

interface Task {
  id: string;
  status: string;
  name: string | null;
  url: string;
  goal: string | null;
  workflow: WorkflowRef | null;
  batch: string | null;
  schedule: string | null;
  repaired: boolean;
  step: { path: string; text: string } | null;
  pause: Pause | null;
  stop: Stop | null;
  page: { url: string; title: string } | null;
  usage: Record<string, number>;
  limits: Record<string, number>;
  output: unknown;
  created_at: string;
}

interface Definition {
  url: string;
  description?: string;
  parameters?: Record<string, Parameter>;
  goal?: string;
  steps?: Step[];
  policy?: Record<string, unknown>;
  limits?: object;
  browser?: object;
  options?: Record<string, unknown>;
  output_schema?: object;
}

type Spec = Definition & Partial<Values> & { profile?: string };

interface Stop {
  reason: string;
  code?: string;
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
  amounts?: Amount[];
  fields?: { name: string; label: string; secret: boolean }[];
  candidates?: Candidate[];
  differences?: string[];
  url?: string;
  reason?: "open" | "failed" | "requested";
  error?: { code: string; message: string; step: string } | null;
}

type Amount = { label: string; value: number; currency: string };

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
  | { kind: "failure"; message: string; page_errors?: string[]; failed_requests?: string[] }
  | { kind: "recorded"; steps: Step[]; amends: boolean }
  | { kind: "end"; reason: string }
  | { kind: "pause"; pause: Pause }
  | { kind: "answer"; action: string }
  | { kind: "plan" | "rescue"; steps: Step[] }
);

interface Records {
  values: Record<string, unknown>;
  sources: Record<string, { url: string; step: string }>;
}

type ScreenControl = Control & {
  id: string;
  box: Box;
  state: string[];
  value: string | null;
  target?: Target;
  options?: string[];
};

interface ScreenView {
  url: string;
  viewport: Size;
  controls: ScreenControl[];
}

type Input =
  | { click: Point | { control: string } }
  | { text: string; secret: boolean }
  | { key: string }
  | { scroll: Point };

interface Inspection {
  value: { step: { read: { what: Target; into: string } }; gives: unknown } | null;
  list: { step: { extract: { what: Target; into: string } }; gives: unknown[] } | null;
}

type Parameter = { type: string; description?: string; default?: unknown };
type Workflow = Definition & WorkflowRef & { parameters: Record<string, Parameter>; created_at: string };
type WorkflowDay = { day: string; ended: number; succeeded: number; repaired: number };

interface Batch {
  id: string;
  status: string;
  workflow: WorkflowRef;
  rows: number;
  counts: Record<string, number>;
  ignored_columns: string[];
  created_at: string;
}

interface RowResult {
  row: number;
  task: string | null;
  status: string;
  message: string | null;
  in_doubt: Control | null;
  sent: boolean;
  inputs: Record<string, unknown>;
  values: Record<string, unknown>;
}

interface Schedule extends Values {
  name: string;
  workflow: string;
  cron: string;
  timezone: string;
  profile: string | null;
  webhook_url: string | null;
  enabled: boolean;
  next_at: string | null;
  last_task: { id: string; status: string; created_at: string } | null;
  last_error: string | null;
}

type StoredSecret = { name: string; totp: boolean; hosts: string[]; updated_at: string };
type Profile = { name: string; cookies: number; domains: string[]; origins: string[]; updated_at: string };
