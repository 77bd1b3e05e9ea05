/** Each layer may import those below it. The folders of one layer may not import each other, apart from `PEERS`. */
const LAYERS = [
  ['handlers'],
  ['orchestrator', 'worker', 'gc', 'query'],
  ['engine', 'providers', 'assembly'],
  ['template', 'resource-types', 'events', 'review'],
  ['secrets', 'store', 'protocol'],
  ['core'],
];
const PEERS = { store: ['protocol'] };

/** In these folders the subfolders import the files at the top. In all others it is the other way round. */
const SHARED_AT_TOP = [
  'functions/events',
  'functions/providers',
  'functions/store',
  'functions/template',
  'infra',
].join('|');
/** These put the subfolders' parts together, and no subfolder imports them. */
const ENTRY_POINTS = '^infra/(index|control-plane)[.]ts$';

const within = (...folders) => `^functions/(${folders.join('|')})/`;
const forbid = (name, from, to) => ({ name, severity: 'error', from, to });

const layering = LAYERS.flatMap((layer, depth) =>
  layer.map((folder) => {
    const allowed = [folder, ...(PEERS[folder] ?? []), ...LAYERS.slice(depth + 1).flat()];
    return forbid(
      `${folder}-imports-only-lower-layers`,
      { path: within(folder) },
      { path: '^(functions|cli|emulator|infra|scripts|statemachines|test)/', pathNot: within(...allowed) },
    );
  }),
);

module.exports = {
  forbidden: [
    ...layering,
    forbid('every-folder-has-a-layer', { path: '^functions/', pathNot: within(...LAYERS.flat()) }, {}),
    forbid('no-cycle-between-files', {}, { circular: true }),
    { ...forbid('no-cycle-between-folders', { pathNot: '^node_modules' }, { circular: true }), scope: 'folder' },
    // The rule above takes a subfolder for a part of its parent, so these two look for a cycle between them.
    forbid(
      'subfolder-imports-its-parent',
      { path: '^(.+)/[^/]+/[^/]+$' },
      { path: '^$1/[^/]+$', pathNot: `^(${SHARED_AT_TOP})/[^/]+$` },
    ),
    forbid(
      'parent-imports-its-subfolder',
      { path: `^(${SHARED_AT_TOP})/[^/]+$`, pathNot: ENTRY_POINTS },
      { path: '^$1/[^/]+/' },
    ),
    forbid('every-import-resolves', {}, { couldNotResolve: true, path: '^[.]', pathNot: '[.]generated[.]json$' }),
    forbid(
      'engine-only-through-its-index',
      { pathNot: within('engine') },
      { path: '^functions/engine/(?!index[.]ts)' },
    ),
    forbid('worker-never-sees-the-state', { path: within('worker') }, { path: within('engine'), reachable: true }),
    forbid(
      'no-aws-in-pure-code',
      { path: within('engine', 'template', 'resource-types', 'protocol') },
      { path: '@aws-sdk/|^(node:)?(fs|http|https|child_process)|^functions/store/(bucket|backend)[.]ts' },
    ),
    forbid(
      'clients-use-the-protocol',
      { path: '^(cli|infra|statemachines)/' },
      { path: within('handlers', 'orchestrator', 'worker', 'gc', 'engine') },
    ),
    forbid('emulator-only-for-local-commands', { pathNot: '^(emulator|cli/local|scripts)/' }, { path: '^emulator/' }),
  ],
  options: {
    parser: 'swc',
    tsPreCompilationDeps: true,
    doNotFollow: { path: 'node_modules' },
    exclude: { path: '[.]generated[.]json$' },
    enhancedResolveOptions: { exportsFields: ['exports'], conditionNames: ['import', 'require', 'node', 'default'] },
  },
};
