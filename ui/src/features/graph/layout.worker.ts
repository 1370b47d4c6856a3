import { Layouts } from './layout'
import type { Level } from './links'

const layouts = new Layouts()

self.onmessage = ({ data }: MessageEvent<Level[]>) => self.postMessage(layouts.place(data))
