import type { Answer } from "../scope.ts";

/** What many objects ask about, such as an image, is back at once after a clearing. The rest must not pile up. */
const MOST_KEPT = 500;

/** The answers to the latest look-ups. The cloud shares them too, but to wait for it a plan must start over. */
export class RecentAnswers {
  private readonly answers = new Map<string, Answer>();

  get(question: string): Answer | undefined {
    return this.answers.get(question);
  }

  keep(question: string, answer: Answer): void {
    // It may stand for a list that was partial this time.
    if (answer.status === "forbidden") return;
    if (this.answers.size >= MOST_KEPT) this.answers.clear();
    this.answers.set(question, answer);
  }
}
