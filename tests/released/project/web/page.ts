export class Page {
  onClose: () => void = () => {};

  async open() {
    this.onClose = () => hide();
    setTimeout(hide, 1);
  }

  close() { this.onClose(); }
}

function hide() {}
