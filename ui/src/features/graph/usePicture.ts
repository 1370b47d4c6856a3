import { onScopeDispose, shallowRef, watch, type Ref } from 'vue'
import { api, body, type Schemas } from '@/api/client'
import { useRequest } from '@/api/useRequest'
import { useAppearance } from '@/state/appearance'
import { captioner } from './captions'
import type { Placement } from './layout'
import type { Level } from './links'
import { pictureOf, type Picture } from './scene'

type Request = Schemas['PictureRequest']

export interface Shown<Asked = Request> {
  asked: Asked
  picture: Picture
}

/** Fetches what is open of a run's graph, and lays it out. */
export function usePicture(request: () => Request | undefined) {
  const { data, error } = useRequest(
    request,
    () => [request()?.graph.run ?? '', request()?.against?.run ?? ''],
    async (asked, signal) => ({
      asked,
      answer: await body(api.POST('/api/graph/picture', { body: asked, signal })),
    }),
  )
  return { ...useLayout(data, error), error }
}

/** Has a worker lay each answer out. The last picture stays until the next. */
export function useLayout<Asked>(
  data: Ref<{ asked: Asked; answer: Schemas['GraphPicture'] } | undefined>,
  error: Ref<string | undefined>,
) {
  const appearance = useAppearance()
  const shown = shallowRef<Shown<Asked>>()
  const isBusy = shallowRef(false)
  const worker = new Worker(new URL('./layout.worker.ts', import.meta.url), { type: 'module' })
  onScopeDispose(() => worker.terminate())

  const placed = (levels: Level[]) =>
    new Promise<Placement>((resolve, reject) => {
      worker.onmessage = ({ data }) => resolve(data)
      worker.onerror = ({ message }) => reject(new Error(message ?? 'The layout did not start.'))
      worker.postMessage(levels)
    })

  async function layOut({ asked, answer }: NonNullable<typeof data.value>) {
    // Text is measured for the layout, so its font has to be there.
    await document.fonts.load(`12px ${appearance.theme.font}`).catch(() => undefined)
    const caption = captioner(appearance.theme)
    const captions = new Map(answer.levels.flatMap((l) => l.members.map((m) => [m.id, caption(m)])))
    const levels = answer.levels.map((level) => ({
      ...level,
      members: level.members.map(({ id }) => {
        const { width, height } = captions.get(id)!
        return { id, width, height }
      }),
    }))
    return { asked, picture: pictureOf(answer, await placed(levels), captions) }
  }

  /** Answers that arrive during a layout are passed over, except the last. */
  async function catchUp() {
    if (isBusy.value) return
    isBusy.value = true
    try {
      for (let done; data.value && done !== data.value;)
        shown.value = await layOut((done = data.value))
    } catch (failure) {
      error.value = (failure as Error).message
    }
    isBusy.value = false
  }

  watch([data, () => appearance.isChinese], catchUp)
  return { shown, isBusy }
}
