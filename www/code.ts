// The code beside a panel. The build puts every example into the page, and one of them is shown.

import { copyButton } from './exports.js';

/** Gives a function that shows the example for the form's present choices. */
export function showCode(pane: HTMLElement, choiceOf: (name: string) => string): () => void {
  const examples = [...pane.querySelectorAll('pre')];
  const shown = () => examples.find(({ hidden }) => !hidden) as HTMLElement;
  pane.querySelector('.row')?.append(copyButton('Copy the code', shown));
  return () => {
    for (const example of examples) {
      const choices = Object.entries(JSON.parse(example.dataset.choices ?? '{}'));
      example.hidden = !choices.every(([name, value]) => choiceOf(name) === value);
    }
  };
}
