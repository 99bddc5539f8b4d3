export { checkReceipt } from './check-receipt.js';
export { newSigningKey, publicKeyOf } from './keys.js';
export { type MergeFacts, type RollbackFacts, signReceipt } from './statement.js';
