import { Controller } from '@nestjs/common';
import { verdictStep } from '#domain';
import { present, type VerdictRequested, VerdictRequestedSchema } from '#events';
import { OnEvent, type StoredEvent } from '#log';
import { answerProposed, answerVerdict } from '#steps';
import { StepWorker } from '#worker';

@Controller()
export class VerifyFixes {
  constructor(private readonly worker: StepWorker) {}

  @OnEvent(VerdictRequestedSchema)
  verify(step: VerdictRequested, { runId }: StoredEvent): Promise<void> {
    return this.worker.answer(verdictStep, { runId: present(runId), stepId: step.stepId }, (context) =>
      context.request.proposed
        ? answerProposed(step, context)
        : answerVerdict(step, {
            ...context,
            diff: (patch) => context.checkout.diff(context.request.commit, patch),
          }),
    );
  }
}
