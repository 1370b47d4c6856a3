<script setup lang="ts">
import { Bookmark, Trash2 } from '@lucide/vue'
import { computed, ref } from 'vue'
import { useI18n } from 'vue-i18n'
import { RouterLink, useRouter } from 'vue-router'
import type { Schemas } from '@/api/client'
import IconButton from '@/components/IconButton.vue'
import PopoverPanel from '@/components/PopoverPanel.vue'
import { useAddress } from '@/state/address'
import { useNotebook } from '@/state/notebook'
import { useUndo } from '@/state/undo'

const router = useRouter()
const address = useAddress()
const notebook = useNotebook()
const [undo, { t }] = [useUndo(), useI18n()]
const isOpen = ref(false)
const name = ref('')
const replaced = computed(() => notebook.views.find((view) => view.name === name.value.trim()))

async function save() {
  const [title, old] = [name.value.trim(), replaced.value?.address ?? '']
  const isSaved = await undo.perform(t('undo.viewReplaced', [title]), async () => {
    await address.flush()
    const current = router.currentRoute.value.fullPath
    await notebook.changeView(title, old, current)
    return old && old !== current ? () => notebook.changeView(title, current, old) : undefined
  })
  if (isSaved) name.value = ''
}

const remove = (view: Schemas['SavedView']) =>
  undo.perform(t('undo.viewDeleted', [view.name]), async () => {
    await notebook.changeView(view.name, view.address, '')
    return () => notebook.changeView(view.name, '', view.address)
  })
</script>

<template>
  <PopoverPanel v-model:open="isOpen" :title="$t('notes.views')">
    <template #trigger><IconButton :icon="Bookmark" :label="$t('notes.views')" /></template>
    <ul v-if="notebook.views.length">
      <li v-for="view in notebook.views" :key="view.name" class="row">
        <RouterLink class="link grow clipped" :to="view.address" @click="isOpen = false">{{
          view.name
        }}</RouterLink>
        <IconButton
          v-if="!notebook.isReadOnly"
          :icon="Trash2"
          :label="$t('notes.deleteView', [view.name])"
          @click="remove(view)"
        />
      </li>
    </ul>
    <p v-else class="muted">{{ $t('notes.noViews') }}</p>
    <p v-if="notebook.isReadOnly" class="muted">{{ $t('notes.readOnly') }}</p>
    <form v-else class="row" @submit.prevent="save">
      <input
        v-model="name"
        class="field grow"
        maxlength="200"
        :aria-label="$t('notes.viewName')"
        :placeholder="$t('notes.viewName')"
      />
      <button class="button" :disabled="!name.trim()">
        {{ $t(replaced ? 'notes.replace' : 'notes.save') }}
      </button>
    </form>
  </PopoverPanel>
</template>

<style scoped>
ul,
p,
form {
  width: 320px;
}
li {
  height: 28px;
}
a {
  text-decoration: none;
}
</style>
