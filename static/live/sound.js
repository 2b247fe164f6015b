// The few sounds of a game, made on the spot.

import { preferences, setPreference } from "../viewer/preferences.js";

let audio = null;

// A browser lets a page make sound only after it has been touched.
for (const type of ["click", "keydown"]) addEventListener(type, () => (audio ??= new AudioContext()).resume());

export const isOn = () => preferences.sound === "on";
export const toggle = () => setPreference("sound", isOn() ? "off" : "on");

export function snap() {
  tone(1900, 0.025, 0.35);
  tone(820, 0.05, 0.5);
  tone(240, 0.09, 0.4);
}

export const tick = () => tone(1000, 0.12, 0.15);

export function chime() {
  tone(660, 0.5, 0.25);
  tone(990, 0.7, 0.25, 0.16);
}

function tone(hertz, seconds, volume, after = 0) {
  if (!isOn() || audio?.state !== "running") return;
  const [oscillator, gain, start] = [audio.createOscillator(), audio.createGain(), audio.currentTime + after];
  oscillator.frequency.value = hertz;
  gain.gain.setValueAtTime(volume, start);
  gain.gain.exponentialRampToValueAtTime(0.001, start + seconds);
  oscillator.connect(gain).connect(audio.destination);
  oscillator.start(start);
  oscillator.stop(start + seconds);
}
