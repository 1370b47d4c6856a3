<script setup lang="ts">
import { Bookmark, Trash2 } from '@lucide/vue'
import { ref } from 'vue'
import { RouterLink, useRouter } from 'vue-router'
import IconButton from '@/components/IconButton.vue'
import PopoverPanel from '@/components/PopoverPanel.vue'
import { useAddress } from '@/state/address'
import { useNotebook } from '@/state/notebook'

const router = useRouter()
const address = useAddress()
const notebook = useNotebook()
const isOpen = ref(false)
const name = ref('')

async function save() {
  await address.flush()
  await notebook.saveView({ name: name.value.trim(), address: router.currentRoute.value.fullPath })
  if (!notebook.error) name.value = ''
}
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
          @click="notebook.deleteView(view.name)"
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
        {{
          $t(
            notebook.views.some((view) => view.name === name.trim())
              ? 'notes.replace'
              : 'notes.save',
          )
        }}
      </button>
    </form>
    <p v-if="notebook.error" class="error" role="alert">{{ notebook.error }}</p>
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
