// Loaded only when a crawl finishes. Naming the imports here lets a bundler drop the rest of the client.
export { EventBridgeClient, PutEventsCommand } from '@aws-sdk/client-eventbridge';
