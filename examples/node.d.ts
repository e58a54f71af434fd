// The little of Node that client.mjs uses, so that checking its types needs no package.

declare module "node:fs" {
  export function readFileSync(path: string, encoding: "utf8"): string;
}

declare module "node:process" {
  const process: {
    argv: string[];
    env: Record<string, string | undefined>;
    stdin: unknown;
    stderr: { write(text: string): boolean };
    exit(code: number): never;
  };
  export default process;
}

declare module "node:readline" {
  export function createInterface(options: { input: unknown }): AsyncIterable<string>;
}
