export const CDK_PACKAGES = ['aws-cdk', 'aws-cdk-lib', 'constructs'];

export const AWS_SCRIPTS = { emulator: 'dragline emulator start', 'deploy:emulator': 'dragline emulator deploy' };

const APP = `// What \`npx cdk deploy\` runs. It is JavaScript so that Node needs no build step.
import { App } from 'aws-cdk-lib';
import { addDraglineStack } from 'dragline/cdk';

addDraglineStack(new App(), {
  // memoryMb: 512,
  // pictures: true,
});
`;

const CDK_JSON = `{
  "app": "node infra/app.mjs",
  "context": { "@aws-cdk/aws-iam:minimizePolicies": true }
}
`;

const DOCKERFILE = `# A worker for this project's spiders, beside the Lambda or in its place. Dragline's own tests do not build it.
# The build sees only this folder, so package.json must get Dragline from git, or from a tarball in here.
FROM node:24-bookworm AS install
WORKDIR /app
COPY . .
# npm keeps the CDK, since it is an optional peer too. A worker has no use for it.
RUN npm ci --omit=dev --no-audit --no-fund && rm -rf node_modules/aws-cdk-lib node_modules/@aws-cdk

FROM node:24-bookworm-slim
WORKDIR /app
COPY --from=install /app .
RUN install -d -o node -g node .dragline
USER node
# With no shell or npm in between, SIGTERM reaches the worker, which stores its work and exits.
ENTRYPOINT ["/app/node_modules/.bin/dragline"]
CMD ["work", "--backend", "aws", "--log-format", "json"]
`;

/** What only a project that is to run on AWS has. */
export const AWS_FILES = {
  'infra/app.mjs': APP,
  'cdk.json': CDK_JSON,
  Dockerfile: DOCKERFILE,
  '.dockerignore': 'node_modules\n.git\n.dragline\n.emulator\ncdk.out\n.env*\n',
};
