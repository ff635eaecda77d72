import { configText, memoryText } from '../../src/demo/home.js';

/** The fleet that the reports in test/integration/report/saved/ are of. Those stand for past releases, so keep it as it is. */
export const savedFleet = () => ({
  default: {
    store: { messages: 1500, compacted: 150 },
    'config.yaml': configText(),
    'memories/MEMORY.md': memoryText(1100),
    'memories/USER.md': memoryText(1353),
    '.update_check': { ts: Date.now() / 1000, behind: 872, ver: '0.21.3' },
    'hermes-agent/.install_method': 'git\n',
    'hermes-agent/hermes_cli/__init__.py': '__version__ = "0.21.3"\n',
  },
  holed: { store: { messages: 3000, trigramDocuments: 200 }, 'config.yaml': configText({ model: 'example/beta-1' }) },
  broken: { 'state.db': 'not a database'.repeat(100) },
});
