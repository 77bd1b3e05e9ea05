interface Named {
  stackName?: string;
  logicalId?: string;
  constructPath?: string;
}

/** An id that ends in the CDK's hash, after those of its nested stacks. One inside an ARN or a name is not matched. */
const HASHED_ID = /(?<=^|[\s(])[A-Za-z0-9/]+[0-9A-F]{8}(?=$|[\s),]|[.:;](?:\s|$))/g;

function isNamed(id: string, { stackName = '', logicalId }: Named): boolean {
  return id === logicalId || id === [...stackName.split('~').slice(1), logicalId].join('/');
}

/** Replaces the hashed ids in a run's error by the construct paths that its events give, unless an id has several. */
export function withPaths(message: string, events: readonly Named[]): string {
  return message.replace(HASHED_ID, (id) => {
    const [path, ...others] = new Set(events.flatMap((event) => (isNamed(id, event) && event.constructPath) || []));
    return path && others.length === 0 ? path.replace(/\/(Resource|Default)$/, '') : id;
  });
}
