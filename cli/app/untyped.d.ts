// These packages have no types of their own. Only what the command line calls is declared.

declare module 'picomatch' {
  type Matcher = ((path: string) => boolean) & { state: { negated: boolean } };
  export default function picomatch(pattern: string, options: undefined, returnState: true): Matcher;
  export default function picomatch(patterns: string[], options: { dot: boolean }): (path: string) => boolean;
}

declare module 'mime' {
  const mime: { getType(path: string): string | null };
  export default mime;
}
