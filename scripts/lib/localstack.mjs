// Runs LocalStack's SQS and S3 in host mode, which needs no Docker. Its Lambda and DynamoDB cannot run so.
import { join } from 'node:path';
import { condaEnvironment } from './conda.mjs';
import { importBuilt, ROOT } from './project.mjs';

export const LOCALSTACK = condaEnvironment({
  title: 'LocalStack',
  folder: 'localstack',
  packages: ['python=3.13', 'pip'],
  // The last release that needs no account. The rest are what it needs and does not declare.
  fromPypi: ['localstack-core[runtime]==4.14.0', 'pyopenssl<26', 'cbor2<6', 'service-identity'],
});

export async function startLocalStack() {
  // Not above, since LocalStack is installed before anything is compiled.
  const { startServer } = await importBuilt('src/devtools/emulator/server.js');
  return startServer({
    command: [join(LOCALSTACK.home, 'bin/python'), join(ROOT, 'scripts/lib/localstack_on_loopback.py')],
    home: LOCALSTACK.home,
    settings: localStackSettings,
  });
}

function localStackSettings(port, scratch) {
  return {
    SERVICES: 'sqs,s3',
    GATEWAY_LISTEN: `127.0.0.1:${port}`,
    // Its default server would listen on every interface, whatever GATEWAY_LISTEN says.
    GATEWAY_SERVER: 'hypercorn',
    SQS_ENDPOINT_STRATEGY: 'path',
    SQS_DISABLE_CLOUDWATCH_METRICS: '1',
    FILESYSTEM_ROOT: scratch,
    CONFIG_DIR: scratch,
    TMPDIR: scratch,
    XDG_CACHE_HOME: scratch,
    // Without these it would look up names, serve DNS, report its use, download, ping and call Docker.
    LOCALSTACK_HOST: `127.0.0.1:${port}`,
    DNS_ADDRESS: '0',
    DISABLE_EVENTS: '1',
    SKIP_SSL_CERT_DOWNLOAD: '1',
    SKIP_INFRA_DOWNLOADS: '1',
    DOCKER_BRIDGE_IP: '127.0.0.1',
    DOCKER_CMD: 'false',
    DOCKER_HOST: `unix://${join(scratch, 'no-docker')}`,
    LS_LOG: 'warning',
  };
}
