// The latest answers from a feed: its window, its hottest stories, a search's results, and the open story.

export class Answers {
  #turns = {};
  #values = {};
  #editions = {};
  /** Rises with each withdrawal. An answer from an earlier edition may hold withdrawn words. */
  edition = 0;

  /** `questions` has an async function for each name. `changed(name)` is called when its answer comes or goes. */
  constructor(questions, changed) {
    Object.assign(this, { questions, changed });
  }

  /** Undefined until it has come. */
  get(name) {
    return this.#values[name];
  }

  editionOf(name) {
    return this.#editions[name];
  }

  /** Of two requests for one name, the later wins, whichever is answered first. */
  async renew(name) {
    const [turn, edition] = [(this.#turns[name] = Symbol()), this.edition];
    const take = (value) => {
      if (this.#turns[name] !== turn) return;
      [this.#values[name], this.#editions[name]] = [value, edition];
      this.changed(name);
    };
    try {
      take(await this.questions[name]());
    } catch (error) {
      if (this.#editions[name] !== edition) take(undefined);
      throw error;
    }
  }

  /** Also drops any answer that is on its way. */
  forget(...names) {
    for (const name of names) this.#values[name] = this.#turns[name] = undefined;
  }
}
