import { Controller } from '@nestjs/common';
import { modelChoiceFrom } from '#agents';
import { ChooseAction, type ChooseActionInput } from '#commands';
import { type ActionChoice, caseFile, menuOf, meter, readRunners, refuse } from '#domain';
import { present } from '#events';
import { chooseAction } from '#fixers';
import { BlobStore, Log, OnCommand } from '#log';
import { Assistants } from './assistants.js';
import { oneCallFor } from './one-call.js';

/** Less than the sender of a command waits. */
const ANSWER_WITHIN_MS = 45_000;

@Controller()
export class ChooseActions {
  private readonly model = modelChoiceFrom(process.env);

  constructor(
    private readonly log: Log,
    private readonly blobs: BlobStore,
    private readonly assistants: Assistants,
  ) {}

  @OnCommand(ChooseAction)
  async choose({ id, caseId, failure }: ChooseActionInput): Promise<ActionChoice> {
    const { model, blobs } = this;
    if (!model)
      throw refuse('NOT_CONFIGURED', 'No model is configured. Set SUTURE_MODEL, or propose an action yourself.');
    const menu = menuOf((await readRunners(this.log)).values());
    if (menu.length === 0) throw refuse('NO_ACTION', 'No enrolled runner has an action in its catalog.');
    if ((await this.log.read(meter, id)).usage.turns > 0) {
      throw refuse('MODEL_UNAVAILABLE', "The model's one call for this proposal was cut off. Ask it again.");
    }
    const incident = { ...(await this.accountOf(caseId)), failingCheck: failure || undefined };
    const signal = AbortSignal.timeout(ANSWER_WITHIN_MS);
    const request = oneCallFor(caseId, id, model);
    const job = { request, stepId: id, assistant: this.assistants.for(request, signal), blobs, signal };
    return chooseAction({ incident, menu }, job).catch((error: unknown) => {
      throw signal.aborted ? refuse('MODEL_UNAVAILABLE', 'The model did not answer in time. Ask it again.') : error;
    });
  }

  private async accountOf(caseId: string): Promise<object> {
    const { title, textBlob, environment, service, severity } = present(await this.log.read(caseFile, caseId));
    const text = textBlob ? Buffer.from(await this.blobs.get(textBlob)).toString() : '';
    return { title, text, environment, service, severity };
  }
}
