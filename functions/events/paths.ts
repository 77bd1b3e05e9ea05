interface Named {
  stackName?: string;
  logicalId?: string;
  constructPath?: string;
  constructs?: readonly Named[];
}

/** An id that ends in the CDK's hash, after those of its nested stacks. One inside an ARN or a name is not matched. */
const HASHED_ID = /(?<=^|[\s(])[A-Za-z0-9/]+[0-9A-F]{8}(?=$|[\s),]|[.:;](?:\s|$))/g;

export const hashedIdsIn = (message: string): string[] => message.match(HASHED_ID) ?? [];

function isNamed(id: string, { stackName = '', logicalId }: Named): boolean {
  return id === logicalId || id === [...stackName.split('~').slice(1), logicalId].join('/');
}

/** Replaces the hashed ids in a run's error by the construct paths that its events give, unless an id has several. */
export function withPaths(message: string, events: readonly Named[]): string {
  const named = events.flatMap((event) => event.constructs ?? [event]);
  return message.replace(HASHED_ID, (id) => {
    const [path, ...others] = new Set(named.flatMap((one) => (isNamed(id, one) && one.constructPath) || []));
    return path && others.length === 0 ? path.replace(/\/(Resource|Default)$/, '') : id;
  });
}
